// Parses a document with expat, using no stdio, so that every allocation is the parser's.
#include <expat.h>
#include <string.h>

static const char document[] =
    "<?xml version='1.0'?><!DOCTYPE shop [<!ENTITY name 'Weft'><!ATTLIST item count CDATA '1'>]>"
    "<shop xmlns:x='urn:x'><item x:id='1'>&name;</item><item "
    "count='2'><![CDATA[<>]]></item></shop>";

int main(void) {
  XML_Parser parser = XML_ParserCreateNS(NULL, '|');
  const int isParsed = parser && XML_Parse(parser, document, (int)strlen(document), 1);
  XML_ParserFree(parser);
  return !isParsed;
}
