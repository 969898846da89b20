// The libraries and programs that most papers used, and how many of those papers give a version.
// $limit: integer = 20 -- the most rows to give
MATCH (:Paper)-[u:USES_SOFTWARE]->(t:Software)
RETURN t.name AS software, count(*) AS papers, count(u.version) AS with_version
ORDER BY papers DESC, software
LIMIT $limit
