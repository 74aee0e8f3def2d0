"""Files that hold rows and columns: delimited text, sheets and Parquet."""
