/* The wrappers include this when ccache runs them. ccache cannot see their environment or the
   plugin, so it must ask the preprocessor every time, and the answer must hold a digest of both.
   Naming a file that does not exist does that. In depend mode, which never preprocesses, the
   mention of __TIME__ here keeps the result out of the cache. */
#line 1 __WEFT_INPUTS__
