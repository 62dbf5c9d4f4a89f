/* For ccache in front of a wrapper, where it sees neither the environment nor the plugin.

   ccache normally asks the preprocessor, which includes this file. The line below puts a digest of
   both into the answer, and because no file has that name, ccache asks again every time.

   In depend mode it reads the dependency file, which lists this one. It keeps no result that
   depends on a file that mentions __TIME__. */
#line 1 __WEFT_DIGEST__
