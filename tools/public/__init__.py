"""The students' copy of the book."""
