"""What the sources with one row per frame share. A file is measured once, and a span's rows follow from that."""
