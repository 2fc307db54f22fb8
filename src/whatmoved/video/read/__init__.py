"""Reading recordings: video files, image folders and joined files."""
