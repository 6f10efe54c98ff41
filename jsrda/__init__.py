"""Cross-view and thermal action recognition, from video to accuracy tables."""
