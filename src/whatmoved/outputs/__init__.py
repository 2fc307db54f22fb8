"""Where findings go: tables, pictures, video, the report and other programs."""
