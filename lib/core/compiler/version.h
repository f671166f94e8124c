#pragma once

/* Raise this with any change to the programs or diagnostics that an input gives, or to the
 * policy's encoding: what another generator stored is never served. */
enum { GENERATOR_VERSION = 3 };
