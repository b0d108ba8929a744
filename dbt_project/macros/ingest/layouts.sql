{#
    The layouts of CSV, TSV, Parquet and API files. The first whose `signs` are all in a file's
    header, with one of its `any` and none of its `lacks`, is used; for a file named after a table,
    only a layout that fills that table, or that has it as `named`.

    Names are compared in lower case without punctuation. A standard column is read from the
    column of its own name, and a key from `id`, unless the layout maps it to another name, or to
    SQL in which {name} stands for that column's text. With `only`, nothing else is read.
#}
{% macro layouts() %}
    {% set of_posts = ['posttypeid', 'parentid', 'title', 'body', 'tags', 'owneruserid'] %}
    {{ return([
        {
            'about': "Data Explorer's further tables, whose ids and dates would pass for a dump's",
            'signs': ['id'],
            'any': [
                'approvaldate', 'flagtypeid', 'isanonymous', 'postnoticetypeid', 'reviewtaskid',
                'reviewtasktypeid', 'sourcetagname', 'suggestededitid',
            ],
            'tables': {},
        },
        {
            'about': 'The Kaggle 2012 closed-question file',
            'signs': ['postid', 'postcreationdate'],
            'tables': {
                'posts': {
                    'post_id': 'postid',
                    'post_type_id': "'1'",
                    'creation_date': 'postcreationdate',
                    'closed_date': 'postcloseddate',
                    'tags': "concat_ws('|', {tag1}, {tag2}, {tag3}, {tag4}, {tag5})",
                },
                'users': {'user_id': 'owneruserid', 'creation_date': 'ownercreationdate'},
            },
            'only': ['users'],
            'date_order': 'month first',
        },
        {
            'about': 'The ids that API rechecks asked for',
            'signs': ['questionid', 'checkedat', 'ismissing'],
            'tables': {'rechecks': {'question_id': 'questionid'}},
        },
        {
            'about': 'What a fetch looked up for each question',
            'signs': ['questionid', 'seenat', 'commentslistedat'],
            'tables': {'lookups': {'question_id': 'questionid'}},
        },
        {
            'about': 'Saved API pages',
            'signs': ['questionid', 'creationdate'],
            'tables': {'posts': {'post_id': 'questionid', 'post_type_id': "'1'"}},
        },
        {
            'about': "StackLite's question_tags.csv and StackSample's Tags.csv: a row per question and tag",
            'named': 'tags',
            'signs': ['id', 'tag'],
            'lacks': ['creationdate'],
            'tables': {'question_tags': {'post_id': 'id', 'tags': 'tag'}},
        },
        {'signs': ['id', 'posthistorytypeid'], 'tables': {'post_history': {}}},
        {'signs': ['id', 'votetypeid'], 'tables': {'votes': {}}},
        {'signs': ['id', 'relatedpostid'], 'tables': {'post_links': {}}},
        {'signs': ['id', 'postid', 'creationdate'], 'tables': {'comments': {}}},
        {'signs': ['id', 'userid', 'date'], 'tables': {'badges': {}}},
        {'signs': ['id', 'tagname'], 'lacks': ['creationdate'], 'tables': {'tags': {}}},
        {'signs': ['id', 'text'], 'lacks': of_posts, 'tables': {'comments': {}}},
        {
            'signs': ['id'],
            'any': ['reputation', 'displayname', 'lastaccessdate', 'accountid'],
            'lacks': of_posts + ['score', 'closeddate', 'deletiondate'],
            'tables': {'users': {}},
        },
        {
            'about': 'Posts from Data Explorer, BigQuery or StackLite',
            'signs': ['id', 'creationdate'],
            'tables': {'posts': {}},
        },
        {
            'about': 'A deletion list with no CreationDate, which must be refused and not skipped',
            'signs': ['id', 'deletiondate'],
            'tables': {'posts': {}},
        },
    ]) }}
{% endmacro %}
