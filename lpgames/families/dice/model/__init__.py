"""The data that passes between the engines and their audit."""
