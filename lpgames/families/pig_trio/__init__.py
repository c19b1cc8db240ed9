"""Three-player Pig, where its state graph would be too large."""
