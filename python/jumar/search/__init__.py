"""`jumar test`: finds the inputs that break an operator. See docs/operator-tests.md."""
