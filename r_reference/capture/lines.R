# The line of the script from which a call comes.
#
# The script's code is not rewritten, so its calls print as under Rscript. Instead each call in its text is
# indexed by structure, and a call on the stack is looked up. Where the same call is written twice, the
# source references of braces decide.

places <- utils::hashtab()
lookup <- utils::gethash

CALL_TOKENS <- c("'('", "GT", "GE", "LT", "LE", "PIPE", "SPECIAL")

index_calls <- function(expressions) {
  tokens <- utils::getParseData(expressions, includeText = NA)
  if (is.null(tokens)) {
    return()
  }
  row_of <- match(seq_len(max(tokens$id, 0L)), tokens$id)
  bodies <- tokens[row_of[tokens$parent[tokens$token %in% c("FUNCTION", "'\\\\'")]], ]
  marks <- tokens[tokens$token %in% CALL_TOKENS, ]
  texts <- utils::getParseText(tokens, marks$parent)
  piped <- tokens$parent[tokens$text == "%>%"]
  for (i in seq_along(texts)) {
    # Parentheses keep a call whole that is broken over lines only because it stands inside another.
    call <- tryCatch(str2lang(paste0("(", texts[i], ")"))[[2L]], error = function(problem) NULL)
    if (!is.call(call)) next
    line <- if (marks$token[i] == "PIPE") next_line(tokens, marks$id[i]) else marks$line1[i]
    deferred <- any(bodies$line1 <= line & line <= bodies$line2)
    add_place(call, line, deferred)
    if (tokens$parent[row_of[marks$parent[i]]] %in% piped) {
      add_place(as.call(append(as.list(call), quote(.), 1L)), line, deferred)
    }
  }
}

next_line <- function(tokens, id) {
  later <- tokens[-seq_len(match(id, tokens$id)), ]
  later$line1[later$token != "COMMENT"][1L]
}

add_place <- function(call, line, deferred) {
  known <- lookup(places, call)
  utils::sethash(places, call, list(line = c(known$line, line), deferred = c(known$deferred, deferred)))
}

# The innermost call at or outside frame `depth` that the script spells out, and its line.
locate <- function(depth) {
  statement <- run$statement
  while (depth > 0L) {
    call <- sys.call(depth)
    attr(call, "srcref") <- NULL
    known <- lookup(places, call)
    if (!is.null(known)) {
      lines <- known$line[known$line <= statement$last & (known$deferred | known$line >= statement$first)]
      if (length(lines)) {
        line <- if (length(lines) == 1L) lines else choose_line(lines, depth)
        certain <- length(lines) == 1L || !is.null(attr(sys.call(depth), "srcref"))
        return(list(line = line, call = call, depth = depth, certain = certain))
      }
    }
    depth <- depth - 1L
  }
  list(line = statement$first, call = statement$code)
}

current_line <- function() locate(sys.nframe())$line

choose_line <- function(lines, depth) {
  for (frame in depth:1L) {
    span <- attr(sys.call(frame), "srcref")
    inside <- if (!is.null(span)) lines[span[1L] <= lines & lines <= span[3L]]
    if (length(inside)) {
      return(inside[1L])
    }
  }
  here <- lines[lines >= run$statement$first]
  if (length(here)) here[1L] else max(lines)
}

# An operator has no frame of its own, but the braces around it know its line.
failing_line <- function(depth) {
  place <- locate(depth)
  for (frame in rev(seq_len(depth))[seq_len(depth - (place$depth %||% 0L))]) {
    span <- attr(sys.call(frame), "srcref")
    if (identical(attr(span, "srcfile")$filename, "script")) {
      return(span[1L])
    }
  }
  place$line
}
