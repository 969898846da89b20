// Reads a JSON array of {query, parameters}, and prints what Neo4j's own parser finds wrong with each.
const { readFileSync } = require("node:fs");
const { lintCypherQuery, testData } = require("@neo4j-cypher/language-support");

const ERROR = 1;

const errors = JSON.parse(readFileSync(0, "utf8")).map(({ query, parameters }) =>
  lintCypherQuery(query, { parameters, functions: testData.mockSchema.functions, defaultLanguage: "CYPHER 5" })
    .diagnostics.filter(({ severity }) => severity === ERROR)
    .map(({ message }) => message),
);
console.log(JSON.stringify(errors));
