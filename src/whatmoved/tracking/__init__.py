"""Following objects from frame to frame. Inside, lengths are the mask's pixels."""
