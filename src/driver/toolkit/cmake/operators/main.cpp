// Linked with an operator package's host code, this does the steps of its build that need the prototypes.
#include "jumar/abi/aclnn.h"

int main(int count, char** words) { return jumar_package_tool(count, words); }
