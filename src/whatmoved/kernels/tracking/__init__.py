"""The tracker's loops, over tables of runs, blobs and targets. Lengths are the mask's pixels."""
