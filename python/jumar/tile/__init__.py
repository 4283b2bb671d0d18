"""What tile front ends share: writing tile IR, compiling it for a launch, and exporting the result."""
