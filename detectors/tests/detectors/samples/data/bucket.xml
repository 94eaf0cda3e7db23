<?xml version="1.0" encoding="UTF-8"?>
<ListResult xmlns="http://example.com/doc">
  <Name>reports</Name>
  <IsTruncated>true</IsTruncated>
  <!-- Sorted by key. -->
  <Contents><Key>a &amp; b.txt</Key><Size>120</Size><Class>HOT</Class></Contents>
  <Contents><Key>b.txt</Key><Size>98</Size><Class>HOT</Class></Contents>
  <Contents><Key>c.txt</Key><Size>4000</Size><Class>COLD</Class></Contents>
  <Contents><Key>d.txt</Key><Size>7</Size><Class>HOT</Class></Contents>
  <Contents><Key><![CDATA[</Contents>.txt]]></Key><Size>61</Size><Class>HOT</Class></Contents>
  <Contents><Key>f.txt</Key><Size>300</Size><Class>COLD</Class></Contents>
  <Owner id="7" name="ops > all"/>
  <NextContinuationToken>1ueGcxLPRx1Tr</NextContinuationToken>
</ListResult>
