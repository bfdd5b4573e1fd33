"""What a .blend file stores: lines, their analyses, settings and the ledger of our keyframes."""
