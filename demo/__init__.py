"""Sample logs of a small online shop, with one planted intrusion. Needs only the standard library."""
