SELECT * FROM events ORDER BY id;
SELECT id, doc->>'n', doc#>'{tags,1,b}', doc->'u30' FROM events WHERE (doc->>'price')::numeric > 4 OR doc->>'n' = 'n0' ORDER BY id;
