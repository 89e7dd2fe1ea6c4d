"""The names of the networks in a bead model set."""

DETECTOR = "detector.tflite"
FINDER = "finder.tflite"
SCREENER = "screener.tflite"
CLASSIFIER = "classifier.tflite"

# On the card. It rises when the networks' inputs or outputs change, which retires older sets.
GENERATION = 3
