"""What the workbench does, apart from HTTP: cases in the making, pictures, playback and jobs."""
