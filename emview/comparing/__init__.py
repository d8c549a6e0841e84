"""What the Compare page fits and measures."""
