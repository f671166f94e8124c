/* The lines that point each container engine at a launcher. */
#pragma once

void print_engine_lines(const char *name, const char *launcher, const char *runtime);
