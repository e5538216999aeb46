"""What one student may hand in, well above real use. See docs/teachers/submissions.md."""

MB = 1_000_000

FILES = 5_000
FOLDER_DEPTH = 30
TEXT_BYTES = 2 * MB
NOTEBOOK_BYTES = 25 * MB  # mostly pictures, in the outputs
DATA_BYTES = 50 * MB  # all the data files of one exercise
DATA_FILES = 1_000
TOTAL_READ_BYTES = 50 * MB
TOTAL_TEXT_BYTES = 10 * MB  # without the outputs of notebooks
ZIP_DEPTH = 5
ZIP_MEMBERS = 100_000  # unlike FILES, this counts what is in a virtual environment
TOTAL_INNER_ZIP_BYTES = 200 * MB

WHOLE_CLASS_FACTOR = 10  # the archive of a whole class may hold this many times more
CLASS_ITEMS = 100_000  # the folders and files among which students are looked for
