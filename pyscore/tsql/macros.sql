-- SQL Server's meaning of the functions that need more than a call of DuckDB's.

create or replace temp macro tsql_days(days) as
to_milliseconds(cast(days * 86400000.0 as bigint));

create or replace temp macro tsql_day_number(moment) as
date_diff('millisecond', timestamp '1900-01-01', moment) / 86400000;

-- A datetime counts in 300ths of a second, and shows them as .000, .003 and .007.
create or replace temp macro tsql_ticks(moment) as
date_trunc('second', moment)
+ to_milliseconds(((microsecond(moment) % 1000000 * 3 + 5000) // 10000 * 10 + 1) // 3);

-- Text that is not in ISO order has its month first, as under the us_english language.
create or replace temp macro tsql_datetime(text) as
case
    when trim(text) = '' then timestamp '1900-01-01'
    else coalesce(
        if(regexp_matches(text, '^ *\d{4}[-/]'), try_cast(text as timestamp), null),
        try_strptime(trim(text), flatten([
            [
                day || time for time in [
                    '', ' %H:%M', ' %H:%M:%S', ' %H:%M:%S.%g', ' %I:%M%p', ' %I:%M %p',
                    ' %I:%M:%S %p'
                ]
            ] for day in [
                '%m/%d/%y', '%m/%d/%Y', '%m-%d-%Y', '%Y-%m-%d', '%Y.%m.%d', '%b %d %Y',
                '%b %d, %Y', '%B %d %Y', '%B %d, %Y', '%d %b %Y', '%d %B %Y', '%d-%b-%y',
                '%d-%b-%Y', '%Y-%b-%d', '%b %Y', '%B %Y'
            ]
        ])),
        case
            when regexp_matches(text, '^\d{8}( |$)')
                then try_strptime(text, ['%Y%m%d', '%Y%m%d %H:%M', '%Y%m%d %H:%M:%S'])
            when regexp_matches(text, '^\d{6}$') then try_strptime(text, '%y%m%d')
            when regexp_matches(text, '^\d{4}$') then try_strptime(text, '%Y')
            when regexp_matches(text, '^\d\d?:') then date '1900-01-01' + try_cast(text as time)
        end
    )
end;

-- DuckDB would round the text '1.5' to an integer; the suffix makes that cast fail.
create or replace temp macro tsql_number(text, is_integer) as
case
    when trim(text) = '' then '0'
    when is_integer and not regexp_full_match(text, ' *[-+]?\d+ *') then text || ' (no integer)'
    else text
end;

-- DuckDB has no `%e` or `%l`: chr(1) marks the numbers whose leading zero becomes a space.
create or replace temp macro tsql_strftime(moment, layout) as
replace(replace(
    strftime(moment, replace(replace(layout, '%e', chr(1) || '%d'), '%l', chr(1) || '%I')),
    chr(1) || '0', ' '
), chr(1), '');

create or replace temp macro tsql_float_text(number) as
regexp_replace(printf('%.6g', cast(number as double)), 'e([-+])(\d\d)$', 'e\10\2');

create or replace temp macro tsql_digits(number, decimals, is_grouped) as
format(
    if(is_grouped, '{:,.', '{:.') || decimals || 'f}',
    cast(round(cast(number as decimal(38, 12)), decimals) as double)
);

create or replace temp macro tsql_substring(text, start, size) as
case
    when size >= 0 and start >= 1 then substr(text, start, size)
    when size >= 0 and start < 1 then left(text, greatest(start + size - 1, 0))
end;

create or replace temp macro tsql_charindex(needle, text, start) as
case
    when needle = '' then 0 * length(text)
    when start <= 1 then instr(lower(text), lower(needle))
    else
        instr(lower(substr(text, start)), lower(needle))
        + (start - 1) * sign(instr(lower(substr(text, start)), lower(needle)))
end;

create or replace temp macro tsql_replace(text, old, new) as
regexp_replace(text, if(old = '', '[^\s\S]', regexp_escape(old)), replace(new, '\', '\\'), 'gi');

create or replace temp macro tsql_stuff(text, start, size, new) as
case
    when start between 1 and length(text) and size >= 0
        then left(text, start - 1) || coalesce(new, '') || substr(text, start + size)
end;

create or replace temp macro tsql_str(number, size, decimals) as
case
    when length(tsql_digits(number, 0, false)) > size then repeat('*', size)
    when length(tsql_digits(number, decimals, false)) > size
        then lpad(rtrim(left(tsql_digits(number, decimals, false), size), '.'), size, ' ')
    else lpad(tsql_digits(number, decimals, false), size, ' ')
end;

-- What stands between LIKE's brackets, for a regular expression. A backward range holds nothing.
create or replace temp macro tsql_members(members) as
array_to_string([
    case
        when length(member) = 1 then regexp_escape(member)
        when unicode(member) > unicode(member[3]) then ''
        else regexp_escape(member[1]) || '-' || regexp_escape(member[3])
    end
    for member in regexp_extract_all(members, '(?s).-.|.')
], '');

-- A LIKE pattern as a regular expression. A bracket that is never closed matches nothing.
create or replace temp macro tsql_pattern(pattern, escaper) as
array_to_string([
    case
        when escaper != '' and starts_with(piece, escaper) then regexp_escape(piece[2:])
        when piece = '%' then '.*'
        when piece = '_' then '.'
        when piece in ('[', '[]') then '[^\s\S]'
        when piece = '[^]' then '\^'
        when starts_with(piece, '[^')
            then coalesce('[^' || nullif(tsql_members(piece[3:-2]), '') || ']', '.')
        when starts_with(piece, '[')
            then '[' || coalesce(nullif(tsql_members(piece[2:-2]), ''), '^\s\S') || ']'
        else regexp_escape(piece)
    end
    for piece in regexp_extract_all(
        pattern, '(?s)' || if(escaper = '', '', regexp_escape(escaper) || '.|') || '\[[^\]]*\]|.'
    )
], '');

create or replace temp macro tsql_patindex(pattern, text) as
case
    when not regexp_full_match(text, '(?is)' || tsql_pattern(lower(pattern), '')) then 0
    when not starts_with(pattern, '%') then 1 + 0 * length(text)
    else 1 + length(
        regexp_extract(
            text, '(?is)^(.*?)' || tsql_pattern(ltrim(lower(pattern), '%'), '') || '$', 1
        )
    )
end;

create or replace temp macro tsql_xml_text(text) as
replace(replace(replace(replace(text, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), chr(13), '&#x0D;');

create or replace temp macro tsql_json_value(text, path) as
case
    when not json_valid(text) then null
    when json_type(text, path) not in ('OBJECT', 'ARRAY') then json_extract_string(text, path)
end;
