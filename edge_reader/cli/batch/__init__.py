"""What `detect` needs for many files: finding them, naming their outputs, and sharing them out."""
