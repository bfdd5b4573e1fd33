"""Sound to timed phones: samples, features, the network, decoding and transcripts."""
