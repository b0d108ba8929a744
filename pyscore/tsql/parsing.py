"""A script as statements. T-SQL needs no semicolons, so they are told apart by their keywords."""

import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.tsql import TSQL
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.tsql import TSQLParser
from sqlglot.tokens import Token, TokenType

from pyscore.errors import PyscoreError
from pyscore.tsql.values import Untranslatable


class _Tokenizer(TSQL.Tokenizer):
    # sqlglot reads what follows PRINT, GO or END as one string, up to the next semicolon.
    COMMANDS: ClassVar[set[TokenType]] = set()


class _Parser(TSQLParser):
    # Calls keep their names and arguments as written.
    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {
        name: TSQLParser.FUNCTION_PARSERS[name]
        for name in ("CAST", "TRY_CAST", "CONVERT", "TRY_CONVERT")
    }

    def _parse_column_ops(self, this: exp.Expr | None) -> exp.Expr | None:
        # `(... FOR XML PATH(''), TYPE).value('.', 'nvarchar(max)')` is the joined text, unescaped.
        if isinstance(this, exp.Subquery) and self._match_text_seq(".", "VALUE"):
            path, *_ = self._parse_wrapped_csv(self._parse_expression) or [exp.Null()]
            if path.name not in (".", ".[1]", "text()[1]", "(./text())[1]"):
                raise Untranslatable(f"The XML path {path.name!r}")
            this.this.meta["is_unescaped"] = True
        return super()._parse_column_ops(this)

    def _warn_unsupported(self) -> None:
        raise Untranslatable(f"`{self._find_sql(self._tokens[0], self._tokens[-1])[:80]}`")


_CHANGES = {"SELECT", "INSERT", "UPDATE", "DELETE"}
_STARTS = {
    *_CHANGES,
    *"""WITH DECLARE SET CREATE DROP ALTER TRUNCATE IF ELSE WHILE BEGIN END PRINT GO RETURN BREAK
    CONTINUE EXEC EXECUTE USE MERGE OPEN CLOSE DEALLOCATE RAISERROR GOTO ;""".split(),
}
# SQL Server allows a space inside these.
_OPERATORS = {
    ("<", "="): TokenType.LTE,
    (">", "="): TokenType.GTE,
    ("<", ">"): TokenType.NEQ,
    ("!", "="): TokenType.NEQ,
    ("!", "<"): TokenType.GTE,
    ("!", ">"): TokenType.LTE,
}
_QUOTED = (TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.IDENTIFIER)


@dataclass
class Statement:
    keyword: str
    tokens: list[Token]  # with the keyword
    text: str  # of the whole script
    body: list[Statement] = field(default_factory=list)  # of BEGIN; of IF and its ELSE; of WHILE

    @property
    def words(self) -> list[str]:
        return [token.text.upper() for token in self.tokens]

    def parse(self, start: int = 0) -> exp.Expr:
        """The syntax tree of the statement, or of the expression from its token at `start` on."""
        try:
            parser, tokens = _Parser(dialect="tsql"), self.tokens[start:]
            trees = (
                parser.parse_into(exp.Condition, tokens, self.text)
                if start
                else parser.parse(tokens, self.text)
            )
        except ParseError as error:
            place = error.errors[0]
            reason = re.sub(r" for <class.*| but got <Token.*", "", place["description"])
            raise PyscoreError(
                f"The T-SQL cannot be read at `{place['highlight']}` in line {place['line']}: "
                f"{reason.rstrip('.')}."
            ) from None
        if trees[0] is None:
            raise PyscoreError(f"{self.keyword} ends too early.")
        return trees[0]


def statements(text: str) -> list[Statement]:
    try:
        tokens = _Tokenizer("tsql").tokenize(text)
    except TokenError:
        raise PyscoreError(
            "The query has a quote, bracket or comment that is never closed."
        ) from None
    pending = _split(_with_operators_joined(tokens), text)[::-1]
    script = []
    while pending:
        script.append(_nested(pending))
    return script


def _with_operators_joined(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if joined and (kind := _OPERATORS.get((_bare(joined[-1]), _bare(token)))):
            joined[-1].token_type = kind
            joined[-1].text += token.text
        else:
            joined.append(token)
    return joined


def _split(tokens: list[Token], text: str) -> list[Statement]:
    words = [
        "" if token.token_type in _QUOTED or before in ("@", "#", ".") else token.text.upper()
        for token, before in zip(tokens, ["", *(_bare(token) for token in tokens)], strict=False)
    ]
    found: list[Statement] = []
    seen: list[str] = []  # the words of this statement, outside brackets and CASE
    depth = 0
    for token, word, following in zip(tokens, words, [*words[1:], ""], strict=False):
        if word == ";" and depth == 0:
            seen = []
            continue
        if not seen or (depth == 0 and word in _STARTS and not _continues(seen, word, following)):
            found.append(Statement(word, [], text))
            seen = []
        found[-1].tokens.append(token)
        if depth == 0:
            seen.append(word)
        depth += (word in ("(", "CASE")) - (word in (")", "END") and depth > 0)
    return found


def _bare(token: Token) -> str:
    return "" if token.token_type in _QUOTED else token.text


def _continues(seen: list[str], word: str, following: str) -> bool:
    """Whether `word`, which can start a statement, is here a part of the one that has `seen`."""
    if word == "WITH":
        return following in ("(", "TIES", "ROLLUP", "CUBE")
    if word == "GO":  # which is not reserved
        return seen[-1] == "AS"
    if word == "SET":
        return "UPDATE" in seen and "SET" not in seen
    if word == "IF":
        return seen == ["DROP", "TABLE"]
    if word == "SELECT" and seen[-1] in ("UNION", "ALL", "EXCEPT", "INTERSECT"):
        return True
    if word == "SELECT" and "INSERT" in seen:
        return not {"SELECT", "VALUES"} & set(seen)
    return word in _CHANGES and seen[0] == "WITH" and not _CHANGES & set(seen)


def _nested(pending: list[Statement]) -> Statement:
    statement = pending.pop()

    def take() -> None:
        if not pending:
            line = statement.tokens[0].line
            raise PyscoreError(f"The {statement.keyword} in line {line} has no end.")
        statement.body.append(_nested(pending))

    if statement.words == ["BEGIN"]:
        while not pending or pending[-1].keyword != "END":
            take()
        pending.pop()
    elif statement.keyword in ("IF", "WHILE"):
        take()
        if statement.keyword == "IF" and pending and pending[-1].keyword == "ELSE":
            pending.pop()
            take()
    return statement
