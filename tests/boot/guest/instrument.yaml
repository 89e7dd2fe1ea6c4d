# A small sensor and few cells, since an emulated processor is slow.
name: Holocyte VM
optics:
  wavelength_nm: 420
  pixel_um: 2.2
  distance_um: 1000
camera:
  sensor: ov9281
  exposure_us: 15000
rules:
  cells_per_slide: 20
  negative_high_percent: 35
  control_max_positive_percent: 35
