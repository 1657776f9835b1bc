<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.sketchcube</groupId>
    <artifactId>sketchcube-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>spark-dictionary</artifactId>
  <description>Dictionaries: keys to ids and back</description>
  <properties>
    <!-- Users get these classes in the shaded jars. -->
    <maven.install.skip>true</maven.install.skip>
  </properties>
  <dependencies>
    <dependency>
      <groupId>io.sketchcube</groupId>
      <artifactId>spark-store</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion><groupId>org.roaringbitmap</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
