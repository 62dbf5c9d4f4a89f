/* DataFlowSanitizer adds a suffix to the name of every function that its code calls. */
__weft_add_binary_v2.dfsan = __weft_add_binary_v2;
__weft_remove_binary.dfsan = __weft_remove_binary;
__weft_enter.dfsan = __weft_enter;
__weft_proceed.dfsan = __weft_proceed;
__weft_leave.dfsan = __weft_leave;
__weft_unwind.dfsan = __weft_unwind;
__weft_jump.dfsan = __weft_jump;
__weft_land.dfsan = __weft_land;
__weft_switch_away.dfsan = __weft_switch_away;
__weft_switch_back.dfsan = __weft_switch_back;
__weft_throw.dfsan = __weft_throw;
__weft_rethrow.dfsan = __weft_rethrow;
__weft_rethrow_pointer.dfsan = __weft_rethrow_pointer;
__weft_clean_up.dfsan = __weft_clean_up;
__weft_catch.dfsan = __weft_catch;
