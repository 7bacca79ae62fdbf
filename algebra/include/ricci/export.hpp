#pragma once

/// Marks what the shared library exports.
#define RICCI_API __attribute__((visibility("default")))
