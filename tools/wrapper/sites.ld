/* Under --gc-sections, GNU ld keeps every section whose bounds it supplies, and so every site and
   every light function. Bounds that a script defines keep nothing. -z start-stop-gc would do the
   same, but to the program's own sections too. */
SECTIONS
{
  weft_sites :
  {
    PROVIDE_HIDDEN(__start_weft_sites = .);
    *(weft_sites)
    PROVIDE_HIDDEN(__stop_weft_sites = .);
  }
}
INSERT AFTER .rodata;
