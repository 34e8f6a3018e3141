"""Reading and writing the files that hold points. Import the module that you need."""
