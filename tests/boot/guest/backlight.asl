// Gives the virtual display a backlight, which Linux shows in /sys/class/backlight.
DefinitionBlock ("", "SSDT", 2, "HOLO", "LIGHT", 1)
{
    External (\_SB.PCI0.S10, DeviceObj)
    Scope (\_SB.PCI0.S10)
    {
        Method (_DOS, 1) {}
        Name (_DOD, Package () { 0x80010400 })
        Device (LCD)
        {
            Name (_ADR, 0x0400)
            Name (LEVL, 100)
            Name (_BCL, Package () { 100, 100, 0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60,
                65, 70, 75, 80, 85, 90, 95, 100 })
            Method (_BCM, 1) { LEVL = Arg0 }
            Method (_BQC) { Return (LEVL) }
        }
    }
}
