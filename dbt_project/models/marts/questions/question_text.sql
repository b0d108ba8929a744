{{ config(materialized='incremental', tags=['per_question'], meta={
    'grows_by': 'question_id', 'compression': 'zstd'
}) }}

{%- set blocks = 'p|li|ul|ol|blockquote|h1|h2|h3|h4|h5|h6|dl|dt|dd|table|thead|tbody|tr|th|td' %}
{%- set inline = 'pre|code|b|strong|i|em|kbd|sub|sup|s|del|strike' %}
{%- set paired = (blocks ~ '|' ~ inline).split('|') %}
{%- set plain = paired + ['br', 'hr', '/a'] + ('/' ~ paired | join(' /')).split() %}
{%- set plain_tags = "'" ~ plain | join(">', '") ~ ">'" %}

with asks as (
    select * from {{ ref('int_asks') }}
    {{ where_new_asks() }}
),

rendered as (
    select
        * exclude (body, body_markdown),
        replace(coalesce(body, render_markdown(body_markdown)), '&quot;', '"') as html
    from asks
),

-- What follows makes the site's HTML, of any year, and rendered Markdown come out the same.
decoded as (
    select
        * replace (
            case
                when
                    regexp_matches(
                        replace(replace(replace(html, '&lt;', ''), '&gt;', ''), '&amp;', ''),
                        '&#?\w+;'
                    )
                    then decode_entities(html)
                else html
            end as html
        )
    from rendered
),

without_notices as (
    select
        * replace (
            regexp_replace(
                html,
                '(?s)<(?:!--.*?-->'
                || '|blockquote>\s*<p>\s*(?:<strong>|<b>)?\s*'
                || '(?i:possible duplicates?\s*(?:</strong>|</b>)?:|this question already has)'
                || '.*?</blockquote>'
                || '|div class="question-status.*?</div>)',
                '',
                'g'
            ) as html
        )
    from decoded
),

-- Tags lose their attributes, but for a link's or an image's address. As on the site, unknown
-- tags go. Most tags are plain already, and meet no regular expression.
with_plain_tags as (
    select
        * replace (
            split_part(html, '<', 1) || array_to_string(list_transform(
                list_slice(string_split(html, '<'), 2, -1),
                lambda piece: case
                    when left(piece, strpos(piece, '>')) in ({{ plain_tags }}) then '<' || piece
                    when not regexp_matches(piece, '^/?[a-zA-Z][^>]*>') then '&lt;' || piece
                    else
                        case
                            when regexp_matches(piece, '^(?i:a)[\s>]')
                                then '<a href="' || {{ attribute('piece', 'href') }} || '">'
                            when regexp_matches(piece, '^(?i:img)[\s/>]')
                                then '<img src="' || {{ attribute('piece', 'src') }} || '">'
                            when regexp_matches(piece, '^(?i:{{ plain | join("|") }})[\s/>]')
                                then '<' || lower(regexp_extract(piece, '^/?\w+')) || '>'
                            else ''
                        end || substring(piece, strpos(piece, '>') + 1)
                end
            ), '') as html
        )
    from without_notices
),

-- The site turns a bare address into a link, and Markdown does not.
with_bare_addresses as (
    select
        * replace (
            case
                when contains(html, '">http')
                    then regexp_replace(html, '<a href="([^"]*)">https?://[^<\s]*</a>', '\1', 'g')
                else html
            end as html
        )
    from with_plain_tags
),

-- Code blocks are cut out, since their white space is their own.
pieces as (
    select
        *,
        string_split(replace(replace(
            replace(html, chr(160), ' '), '<pre>', chr(1) || '<pre>'
        ), '</pre>', '</pre>' || chr(1)), chr(1)) as pieces
    from with_bare_addresses
),

spaced as (
    select
        * replace (
            array_to_string(list_transform(
                pieces,
                lambda piece: case
                    when starts_with(piece, '<pre>')
                        then regexp_replace(
                            replace(replace(piece, chr(13), ''), chr(9), '    '),
                            '\s*(</code>)?</pre>$',
                            '\1</pre>' || chr(10)
                        )
                    else regexp_replace(
                        regexp_replace(
                            trim(regexp_replace(piece, '\s\s+|[\t\n\f\r]', ' ', 'g')),
                            ' ?(</?(?:{{ blocks }}|br|hr)>) | (</?(?:{{ blocks }}|br|hr)>)',
                            '\1\2',
                            'g'
                        ),
                        '<(?:/(?:{{ blocks }})|br|hr|ul|ol)>',
                        '\0' || chr(10),
                        'g'
                    )
                end
            ), '') as html
        )
    from pieces
)

select
    site,
    question_id,
    regexp_replace(title, '(\s*\[(closed|duplicate|on hold|migrated)\])+\s*$', '') as title,
    -- Older renderers left `>` bare, and joined quotations that follow each other.
    replace(replace(html, '&gt;', '>'), '</blockquote>' || chr(10) || '<blockquote>', '') as body,
    tags,
    text_source
from spaced
