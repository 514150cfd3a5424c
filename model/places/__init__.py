"""Where a shout was written, or a venue stands: country, time zone and climate."""
