// The pairs of libraries and programs that most papers used together.
// $software: software = null -- only pairs with this one
// $limit: integer = 20 -- the most rows to give
MATCH (a:Software)<-[:USES_SOFTWARE]-(:Paper)-[:USES_SOFTWARE]->(b:Software)
WHERE a.id = $software AND b.id <> $software OR a.id < b.id AND $software IS NULL
RETURN a.name AS software, b.name AS used_with, count(*) AS papers
ORDER BY papers DESC, software, used_with
LIMIT $limit
