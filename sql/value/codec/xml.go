package codec

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// An xml value is held as it was written, and must be well-formed content or a document.
func init() {
	formats[types.KindXML] = format{parser: parsing(appendParsedXML), printer: printing(appendXML), binaryPrinter: printing(appendXML)}
}

var (
	xmlDeclaration = regexp.MustCompile(`^<\?xml\s+version\s*=\s*(?:"([^"]*)"|'([^']*)')(?:\s+encoding\s*=\s*(?:"[^"]*"|'[^']*'))?` +
		`(?:\s+standalone\s*=\s*(?:"(yes|no)"|'(yes|no)'))?\s*\?>`)
	xmlEntity   = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)`)
	xmlExternal = regexp.MustCompile(`^DOCTYPE\s+\S+\s+(SYSTEM|PUBLIC)`)
	xmlUse      = regexp.MustCompile(`&([^\s#&;<]+);`)
)

func appendParsedXML(dst []byte, text string, _ types.Type) ([]byte, error) {
	if err := checkXML(text[len(xmlDeclaration.FindString(text)):]); err != nil {
		return dst, sqlerr.New(sqlerr.InvalidXMLContent, "invalid XML content").WithDetail("%s", err)
	}
	return append(dst, text...), nil
}

// checkXML adds the rules that package xml leaves to its callers. No entity is expanded, and nothing is fetched.
func checkXML(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	var depth, roots int
	var hasDoctype, hasText bool
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			depth, roots, err = depth+1, roots+vector.Bit(depth == 0), checkAttributes(token.Attr)
		case xml.EndElement:
			depth--
		case xml.CharData:
			hasText = hasText || depth == 0 && len(bytes.Trim(token, spaces)) > 0
		case xml.ProcInst:
			if strings.EqualFold(token.Target, "xml") {
				err = errors.New("the XML declaration is malformed, or not at the start")
			}
		case xml.Directive:
			if hasDoctype || roots > 0 || !bytes.HasPrefix(token, []byte("DOCTYPE")) {
				err = errors.New("misplaced markup declaration")
			}
			hasDoctype, decoder.Entity = true, entitiesOf(string(token), text)
		}
		switch {
		case errors.Is(err, io.EOF) && hasDoctype && (roots != 1 || hasText):
			return errors.New("a document must have exactly one root element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func checkAttributes(attributes []xml.Attr) error {
	seen := make(map[xml.Name]bool, len(attributes))
	for _, attribute := range attributes {
		if seen[attribute.Name] {
			return fmt.Errorf("attribute %s redefined", attribute.Name.Local)
		}
		seen[attribute.Name] = true
	}
	return nil
}

// entitiesOf returns those that a document may use: the ones it declares, or any if it has declarations elsewhere.
func entitiesOf(doctype, document string) map[string]string {
	names := xmlEntity.FindAllStringSubmatch(doctype, -1)
	if xmlExternal.MatchString(doctype) {
		names = xmlUse.FindAllStringSubmatch(document, -1)
	}
	entities := map[string]string{}
	for _, name := range names {
		entities[name[1]] = ""
	}
	return entities
}

// appendXML drops the declared encoding, which no longer holds, and a declaration that then says nothing.
func appendXML(dst []byte, text string) []byte {
	if parts := xmlDeclaration.FindStringSubmatch(text); parts != nil {
		text = text[len(parts[0]):]
		if version, standalone := parts[1]+parts[2], parts[3]+parts[4]; standalone != "" {
			return fmt.Appendf(dst, `<?xml version="%s" standalone="%s"?>%s`, version, standalone, text)
		} else if version != "1.0" {
			return fmt.Appendf(dst, `<?xml version="%s"?>%s`, version, text)
		}
	}
	return append(dst, strings.TrimPrefix(text, "\n")...)
}
