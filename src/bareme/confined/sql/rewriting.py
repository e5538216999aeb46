"""Rewriting for SQLite what a course often uses, and sqlglot leaves as it is."""

import sqlglot
from sqlglot import exp
from sqlglot.errors import UnsupportedError

_DATE_PARTS = {"YEAR": "%Y", "MONTH": "%m", "DAY": "%d", "HOUR": "%H", "MINUTE": "%M"}
_OPPOSITES: dict[type[exp.Expr], type[exp.Binary]] = {
    exp.EQ: exp.NEQ,
    exp.NEQ: exp.EQ,
    exp.GT: exp.LTE,
    exp.GTE: exp.LT,
    exp.LT: exp.GTE,
    exp.LTE: exp.GT,
}
_SERIALS = ("SERIAL", "BIGSERIAL", "SMALLSERIAL")
_MOST_QUANTIFIERS = 3  # each one repeats its subquery


def for_sqlite(tree: exp.Expr) -> exp.Expr:
    """Rewrites the tree. Raises if sqlglot would translate it into something that means another
    thing."""
    if len(list(tree.find_all(exp.Any, exp.All))) > _MOST_QUANTIFIERS:
        raise UnsupportedError("too many ANY and ALL")
    for node in reversed(list(tree.walk())):  # the innermost first
        if (rewritten := _rewritten(node)) is not node:
            node.replace(rewritten)
            tree = rewritten if node is tree else tree
    return tree


def _rewritten(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.Binary(expression=exp.Any() | exp.All()) if type(node) in _OPPOSITES:
            return _quantified(node)
        case exp.Extract() if node.name.upper() in _DATE_PARTS:
            return _date_part(node.name, node.expression)
        case exp.Year() | exp.Month() | exp.Day():
            return _date_part(node.key, node.this)
        case exp.Left():
            return _filled("substr(:text, 1, :length)", text=node.this, length=node.expression)
        case exp.Right():
            return _filled("substr(:text, -(:length))", text=node.this, length=node.expression)
        case exp.Concat():
            pattern = exp.Literal.string("%s" * len(node.expressions))
            return exp.Anonymous(this="printf", expressions=[pattern, *node.expressions])
        case exp.TruncateTable(expressions=[table]) if not node.args.get("option"):
            return exp.Delete(this=table)
        case exp.ColumnDef() if node.kind and node.kind.sql().upper() in _SERIALS:
            node.set("kind", exp.DataType.build("INT"))
            node.append(
                "constraints", exp.ColumnConstraint(kind=exp.AutoIncrementColumnConstraint())
            )
        case exp.Create() if node.kind == "TABLE" and node.find(exp.EngineProperty):
            node.set("properties", None)
        case exp.LimitOptions() if node.args.get("with_ties") or node.args.get("percent"):
            raise UnsupportedError("sqlglot would make a plain LIMIT of it")
    return node


def _date_part(part: str, date: exp.Expr) -> exp.Expr:
    return _filled(f"CAST(strftime('{_DATE_PARTS[part.upper()]}', :date) AS INT)", date=date)


def _quantified(comparison: exp.Binary) -> exp.Expr:
    """Rewrites a comparison with ANY or ALL.

    `x > ANY (rows)` holds if it does for the least of them. `x > ALL (rows)` is its denial for
    `<=`. `x` stays outside any subquery, since it may be an aggregate of the outer query.
    """
    quantifier, kind = comparison.expression, type(comparison)
    rows = quantifier.this.unnest()
    if not isinstance(rows, exp.Query):
        raise UnsupportedError("an array")
    is_denied = isinstance(quantifier, exp.All)
    kind = _OPPOSITES[kind] if is_denied else kind
    values = "WITH compared(item) AS (SELECT * FROM (:rows)) SELECT {} FROM compared"
    least, greatest = f"({values.format('min(item)')})", f"({values.format('max(item)')})"
    holds = {
        exp.EQ: f"(:x) IN ({values.format('item')})",
        exp.NEQ: f"(:x) <> {least} OR (:x) <> {greatest}",
        exp.GT: f"(:x) > {least}",
        exp.GTE: f"(:x) >= {least}",
        exp.LT: f"(:x) < {greatest}",
        exp.LTE: f"(:x) <= {greatest}",
    }[kind]
    is_unknown = f"EXISTS ({values.format('1')} WHERE item IS NULL) OR (:x) IS NULL"
    answer = (
        f"CASE WHEN NOT EXISTS ({values.format('1')}) THEN 0 WHEN {holds} THEN 1 "
        f"WHEN {is_unknown} THEN NULL ELSE 0 END"
    )
    return _filled(f"(NOT {answer})" if is_denied else answer, x=comparison.this, rows=rows)


def _filled(template: str, **parts: exp.Expr) -> exp.Expr:
    tree = sqlglot.parse_one(template, read="sqlite")
    for placeholder in list(tree.find_all(exp.Placeholder)):
        placeholder.replace(parts[placeholder.name].copy())
    return tree
