"""Trackers in any language that speak the VOT toolkit's protocols: TraX, or files in a folder."""
