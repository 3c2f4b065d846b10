"""Formats a Comparison or a Study: terminal, figures, HTML, LaTeX and CSV. Nothing here computes a score."""
