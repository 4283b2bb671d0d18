"""The part of CANN's `tbe` that kernel libraries ask about the chip."""
