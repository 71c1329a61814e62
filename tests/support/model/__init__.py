"""A table in plain Python, and random statements that change it and a table of Tarn's alike."""
