"""The engines, which build a game's state graph without a walk of its rules."""
