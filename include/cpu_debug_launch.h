// The vendor's CPU mode needs this header for <<<>>>. Jumar's driver gives every file that syntax.
#pragma once
