"""Files that hold arrays: NumPy, MATLAB, HDF5, AnnData, NWB, Matrix Market and images."""
