-- Every value is a function of the row's number, so each run makes the same table.
CREATE TEMP MACRO draw(i, salt) AS hash(xor(hash(i), hash(salt)));
CREATE TEMP MACRO uniform(i, salt, n) AS (draw(i, salt) % n::ubigint)::bigint;
-- A number below n, the more crowded towards 0 the larger the power is.
CREATE TEMP MACRO skewed(i, salt, n, power) AS floor(n * pow(uniform(i, salt, 1000000007) / 1000000007::double, power))::bigint;
CREATE TEMP MACRO one_of(i, salt, choices) AS choices[1 + skewed(i, salt, len(choices), 2)];
CREATE TEMP MACRO word(i, salt) AS one_of(i, salt, [
    'news', 'weather', 'video', 'shop', 'travel', 'recipe', 'football', 'music', 'maps', 'garden', 'finance', 'cinema',
    'bicycle', 'camera', 'holiday', 'kitchen', 'laptop', 'museum', 'école', 'погода', 'railway', 'sailing', 'theatre',
    'umbrella', 'vinyl', 'wedding', 'yoga', 'zoology', 'harbour', 'island', 'jazz', 'lighthouse']);
CREATE TEMP MACRO address(site, page) AS
    one_of(site, 'scheme', ['https://www.', 'https://', 'http://']) || word(site, 'host') || site || '.example/'
    || word(page, 'section') || '/' || word(page, 'a') || '-' || word(page, 'b') || '-' || word(page, 'c') || '/' || page
    || if(uniform(page, 'tagged', 3) = 0, '?campaign=' || word(page, 'tag') || '&ref=' || md5(page::varchar), '.html');

CREATE TABLE events AS
WITH drawn AS (
    SELECT i,
        timestamp '2025-03-01' + to_seconds(i * 30 * 86400 / $rows) AS event_time,
        skewed(i, 'user', $rows / 4, 3) AS visitor,
        skewed(i, 'site', 5000, 5) AS site,
        site * 100000 + skewed(i, 'page', 20000, 4) AS page,
        uniform(i, 'searched', 100) < 12 AS searched,
        skewed(i, 'phrase', $rows / 10, 3) AS phrase
    FROM range($rows) numbers (i))
SELECT
    (draw(i, 'id') >> 1)::bigint AS event_id,
    event_time,
    event_time::date AS event_date,
    (draw(visitor, 'user') >> 1)::bigint AS user_id,
    (draw(visitor * 100000 + i / 50000, 'session') >> 1)::bigint AS session_id,
    (uniform(visitor * 2 + uniform(i, 'network', 2), 'ip', 4294967296) - 2147483648)::integer AS client_ip,
    site::integer AS site_id,
    skewed(visitor, 'region', 3000, 4)::integer AS region_id,
    one_of(visitor, 'country', ['US', 'IN', 'BR', 'DE', 'JP', 'FR', 'NG', 'MX', 'PL', 'VN', 'CA', 'NZ']) AS country,
    one_of(i, 'type', ['view', 'scroll', 'click', 'submit', 'share']) AS event_type,
    address(site, page) AS url,
    upper(word(page, 'a')) || ' and ' || word(page, 'b') || ', part ' || page % 100000 || ' - ' || word(site, 'host') AS title,
    if(uniform(i, 'direct', 10) < 3, '', address(skewed(i, 'source', 5000, 4), skewed(i, 'link', 3000, 3))) AS referer,
    if(searched, word(phrase, 'p') || ' ' || word(phrase, 'q') || ' ' || word(phrase, 'r') || ' ' || phrase % 97, '') AS search_text,
    if(searched, 1 + skewed(i, 'engine', 20, 3), 0)::smallint AS search_engine,
    if(uniform(i, 'paid', 100) = 0, 1 + skewed(i, 'campaign', 40, 2), 0)::smallint AS campaign_id,
    one_of(visitor, 'browser', ['Chrome', 'Safari', 'Firefox', 'Edge', 'Opera']) AS browser,
    if(uniform(visitor, 'mobile', 10) < 3, 'model ' || skewed(visitor, 'model', 200, 3), '') AS phone,
    one_of(visitor, 'screen', [1920, 390, 1366, 1440, 412, 2560, 1280, 3840])::smallint AS screen_width,
    uniform(i, 'refresh', 15) = 0 AS is_refresh,
    one_of(uniform(i, 'status', 10000), 'code', [200, 200, 200, 200, 304, 302, 404, 500])::smallint AS status,
    (20 + skewed(i, 'load', 30000, 6))::integer AS load_ms,
    if(uniform(i, 'left', 5) = 0, NULL, skewed(i, 'stay', 3600, 4))::integer AS stay_seconds,
    if(uniform(i, 'bought', 200) = 0, skewed(i, 'spent', 100000, 3) * 0.01, NULL)::decimal(10, 2) AS revenue
FROM drawn
ORDER BY i;
