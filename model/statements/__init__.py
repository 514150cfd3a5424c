"""What an English tip says outright about time, which beats what its words suggest."""
