"""What each device takes, as data, and the driver that fits a program to it."""
