"""Telling a student's slip from another system's SQL, in a statement that sqlglot has parsed.

sqlglot forgives what no system does, such as a comma too many, so that it parses a statement proves
nothing.
"""

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.parser import Parser

_NAMES = {TokenType.VAR, TokenType.IDENTIFIER, TokenType.STRING, TokenType.NUMBER}
_MOVED_OR_ADDED = {TokenType[name] for name in "ALIAS DCOLON NOT ROW ROWS TABLE".split()}
_FRAME = {
    TokenType[name] for name in "AND COMMA FROM GROUP_BY HAVING LIMIT ORDER_BY SELECT WHERE".split()
}
_NODES = {"function": exp.Anonymous, "column": exp.Column, "table": exp.Table}
_BUILT_IN_NAMES = {"rowid", "rownum", "dual", "default", "value"}
_FUNCTIONS_THAT_SQLGLOT_LACKS = {"adddate", "age", "octet_length", "subdate", "weekday"}


def outline_of(text: str, dialect: str) -> list[TokenType]:
    """A statement's keywords, operators and punctuation, without the parentheses of calls."""
    outline: list[TokenType] = []
    are_kept: list[bool] = []  # for each parenthesis that is open
    follows_a_name = False
    for token in sqlglot.tokenize(text, read=dialect):
        kind = token.token_type
        is_a_name = kind in _NAMES or kind in Parser.TYPE_TOKENS
        if kind == TokenType.L_PAREN:
            are_kept.append(not follows_a_name)
            is_kept = are_kept[-1]
        elif kind == TokenType.R_PAREN:
            is_kept = are_kept.pop() if are_kept else True
        else:
            is_kept = not is_a_name and kind not in _MOVED_OR_ADDED
        if is_kept:
            outline.append(TokenType.ANY if kind == TokenType.SOME else kind)
        follows_a_name = is_a_name
    return outline


def was_mended(outline: list[TokenType], written_back: list[TokenType]) -> bool:
    """Did sqlglot correct a slip when it wrote the statement back?

    It may only prefer another spelling, as `%` for MOD. That moves no clause and no comma, and
    needs no new parenthesis.
    """
    if written_back.count(TokenType.L_PAREN) > outline.count(TokenType.L_PAREN):
        return True
    return [k for k in outline if k in _FRAME] != [k for k in written_back if k in _FRAME]


def is_malformed(node: exp.Expr) -> bool:
    """Is this one of the slips that sqlglot writes back as they are? Most lack a comma."""
    match node:
        case exp.Alias():
            is_a_column = isinstance(node.parent, exp.Select | exp.Returning)
            return not is_a_column or isinstance(node.this, exp.Star)
        case exp.Select():
            return not node.expressions
        case exp.ForeignKey():
            return bool(node.expressions) == isinstance(node.parent, exp.ColumnConstraint)
        case exp.Values() if isinstance(node.parent, exp.Insert):
            return bool(node.args.get("alias"))
        case exp.Insert():
            has_types = isinstance(node.this, exp.Schema) and node.this.find(exp.ColumnDef)
            return bool(has_types) or not (node.expression or node.args.get("default"))
        case exp.Update():
            return not all(isinstance(item, exp.EQ) for item in node.expressions)
        case exp.Anonymous():
            return any(isinstance(argument, exp.Query) for argument in node.expressions)
    return isinstance(node, exp.Sort)  # only Hive has SORT BY


def has_unknown_names(tree: exp.Expr, known: set[str]) -> bool:
    """Does it use a table or a column that is not `known`, and that it does not define?"""
    used, defined = set(), set()
    for name in tree.find_all(exp.Identifier):
        if not _must_exist(name):
            defined.add(name.name.lower())
        elif not name.quoted and name.arg_key != "table":  # SQLite may take "this" for a text
            used.add(name.name.lower())
    return not used <= defined | known | _BUILT_IN_NAMES


def _must_exist(name: exp.Identifier) -> bool:
    if not isinstance(name.parent, exp.Column | exp.Table | exp.Schema | exp.ForeignKey):
        return False
    owner = name.find_ancestor(exp.Into, exp.AlterRename, exp.Select, exp.Create, exp.Drop)
    if isinstance(owner, exp.Drop):
        return owner.kind == "TABLE" and not owner.args.get("exists")
    return name.arg_key != "db" and not isinstance(owner, exp.Into | exp.AlterRename | exp.Create)


def is_only_a_name(kind: str, word: str, tree: exp.Expr) -> bool:
    """Is a word that SQLite does not know a mere name in this dialect too?

    INTERVAL and SYSDATE are not: the dialect has a meaning for them.
    """
    nodes = tree.find_all(_NODES[kind])
    names = {node.name.lower() for node in nodes if not node.args.get("db")}
    return word.lower() in names - _FUNCTIONS_THAT_SQLGLOT_LACKS - _BUILT_IN_NAMES
