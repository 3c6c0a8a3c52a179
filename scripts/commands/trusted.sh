# Count the lines that the guarantee rests on
python3 scripts/trusted.py
